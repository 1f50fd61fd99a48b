-- settle_provider_lines: books and journals results of a provider batch, and wakes their items. The batch's
-- field `accepted` is the fingerprint under which a request was last answered.
-- args: batch, label, lines (each with id, cost, tokens, answered and deliveries; see replies.lua).
-- returns: null.
-- include: base, backup_lock, provider_batches, replies, states

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local batch = args.batch
for _, line in ipairs(args.lines) do
  local ids = settle_line(batch, args.label, line.id, line.cost, line.tokens)
  if ids then deliver(batch, line.deliveries) end
  if ids and line.answered then
    redis.call("HSET", batch_key(batch), "accepted", redis.call("HGET", batch_key(batch), "fingerprint"))
  end
  for _, id in ipairs(ids or {}) do
    if item_field(batch, id, "parked") == "sent:" .. args.label then make_ready(batch, id) end
  end
end
return "null"
