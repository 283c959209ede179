// Shows the newest session's tree beside the conversation of the agent that is chosen in it.

import { connect, resolveTarget } from 'offshoot-client';
import 'offshoot-client/elements';

const [heading, tree, conversation] = [
  document.getElementsByTagName('h1')[0],
  document.getElementsByTagName('offshoot-tree')[0],
  document.getElementsByTagName('offshoot-conversation')[0],
];

// The fragment holds the line that the host printed, token included.
const client = connect({ url: location.hash.slice(1) });

const watching = client.watch(async () => {
  const [newest] = (await client.sessions({ limit: 1 })).sessions;
  if (!newest || tree.store) return;
  watching.close();
  heading.textContent = newest.title ?? newest.id;
  tree.store = conversation.store = client.subscribe(newest.id);
});

document.addEventListener('offshoot-open', (event) => {
  const agent = tree.store?.session && resolveTarget(tree.store.session, event.detail).agent;
  if (!agent) return;
  tree.setAttribute('selected', agent.id);
  conversation.setAttribute('agent', agent.id);
});
