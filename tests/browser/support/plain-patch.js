// Applies version 1 patches in the plainest way, as a client of release 0.1 does. It ignores all other types.

export function applyVersion1(before, patch) {
  if (patch.type === 'snapshot') return patch.session;
  const session = structuredClone(before);
  const agent = session.agents.find(({ id }) => id === (patch.agentId ?? patch.agent?.id));
  if (patch.type === 'agent') {
    const others = session.agents.filter((other) => other !== agent);
    const blocks = agent ? agent.blocks : patch.agent.blocks;
    session.agents = subtree([...others, { ...patch.agent, blocks }], undefined);
  }
  if (patch.type === 'block') agent.blocks[patch.index] = patch.block;
  if (patch.type === 'text') agent.blocks[patch.index].text += patch.append;
  if (patch.type === 'session') {
    for (const key of ['harness', 'title', 'cwd', 'files']) session[key] = patch[key] ?? undefined;
  }
  if (patch.type === 'team') {
    session.teams = [...session.teams.filter(({ name }) => name !== patch.team.name), patch.team];
    session.teams.sort((a, b) => (a.name < b.name ? -1 : 1));
  }
  if (patch.type === 'diagnostic') session.diagnostics = patch.diagnostics;
  // This drops the keys whose value is `undefined`.
  return JSON.parse(JSON.stringify(session));
}

function subtree(agents, parentId) {
  const children = agents.filter((agent) => agent.parentId === parentId).sort((a, b) => a.order - b.order);
  return children.flatMap((child) => [child, ...subtree(agents, child.id)]);
}
