// An example of the custom elements in your own page. It shows the tree of the newest session, and beside it the
// conversation of the agent that the user selects.

import { connect, resolveTarget } from 'offshoot-client';
import 'offshoot-client/elements';

const heading = document.getElementsByTagName('h1')[0];
const tree = document.getElementsByTagName('offshoot-tree')[0];
const conversation = document.getElementsByTagName('offshoot-conversation')[0];

// The URL fragment holds the URL that the host printed, including the token.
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
