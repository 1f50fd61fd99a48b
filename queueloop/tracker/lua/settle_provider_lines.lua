-- settle_provider_lines: books and journals results of a provider batch, and wakes their items.
-- args: batch, label, lines (each with id, cost, tokens, answered and deliveries; see replies.lua).
-- returns: null.
-- include: base, backup_lock, provider_batches, replies, states

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local batch, record = args.batch, load_provider_batch(args.batch, args.label)
for _, line in ipairs(args.lines) do
  local ids = settle_line(batch, args.label, line.id, line.cost, line.tokens)
  if ids then deliver(batch, line.deliveries) end
  if ids and line.answered then redis.call("HSET", batch_key(batch), accepted_field(record), record.revision) end
  for _, id in ipairs(ids or {}) do
    local group = item_field(batch, id, "parked")
    -- An item that was cancelled and retried is in the queue again, and may no longer need to be.
    if group == "sent:" .. args.label or group == "batch_api" then make_ready(batch, id) end
  end
end
return "null"
