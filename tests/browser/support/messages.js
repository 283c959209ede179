// Builds the ACP messages of one session. A launch reports its child's readiness as Qwen Code does.

export function messagesOf(sessionId) {
  const request = (id, method, params) => ({ jsonrpc: '2.0', id, method, params: { sessionId, ...params } });
  const update = (update, parentToolCallId) => ({
    jsonrpc: '2.0',
    method: 'session/update',
    params: { sessionId, update: { ...update, _meta: { ...update._meta, parentToolCallId } } },
  });
  const updateCall = (toolCallId, fields, parent) =>
    update({ sessionUpdate: 'tool_call_update', toolCallId, ...fields }, parent);
  const call = (toolCallId, fields, parent) =>
    updateCall(toolCallId, { sessionUpdate: 'tool_call', status: 'in_progress', ...fields }, parent);
  return {
    request,
    update,
    call,
    updateCall,
    prompt: (text, id = 'prompt') => request(id, 'session/prompt', { prompt: [{ type: 'text', text }] }),
    text: (text, parent) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }, parent),
    launch: (toolCallId, description) =>
      call(toolCallId, { rawInput: { description }, _meta: { toolName: 'agent', subagentSessionReady: false } }),
    ready: (toolCallId) => updateCall(toolCallId, { _meta: { subagentSessionReady: true } }),
    permission: (id, toolCall) =>
      request(id, 'session/request_permission', {
        toolCall,
        options: [
          { optionId: 'yes', name: 'Allow', kind: 'allow_once' },
          { optionId: 'no', name: 'Reject', kind: 'reject_once' },
        ],
      }),
  };
}
