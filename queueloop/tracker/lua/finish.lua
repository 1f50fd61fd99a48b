-- finish: running -> completed | failed | needs_review, or back to pending. Only the holder may.
-- args: token, ending (one of those), notes, set (item fields), and either outcome, fingerprint and cause,
--       or delay (seconds to wait), or awaits (ids of sub-tasks). Returns whether the lease still stood.
write_even_when_full()
local lease = drop_lease(args.token)
if not lease then return "false" end
local batch, id = lease.batch, lease.item
write_journal(batch, id, true, nil, args.notes)
for field, value in pairs(args.set) do redis.call("HSET", item_key(batch, id), field, value) end

local function await(tasks)
  local open = 0
  for _, task in ipairs(tasks) do
    local set = redis.call("HGET", item_key(batch, task), "set")
    if set and not ENDED[set] and set ~= "superseded" then
      open = open + redis.call("SADD", batch_key(batch, "awaited:" .. id), task)
    end
  end
  if open > 0 then move(batch, id, "waiting", "+inf") else make_ready(batch, id) end
end

if args.awaits then
  await(args.awaits)
elseif ENDED[args.ending] and is_out_of_date(batch, id) and redis.call("HEXISTS", item_key(batch, id), "undo") == 0 then
  redo(batch, id)
elseif ENDED[args.ending] then
  -- An item that needs no model can show that the storage is back.
  if lease.probing then
    local cause, probe_at = unpack(redis.call("HMGET", batch_key(batch), "stop", "probe_at"))
    if cause == "storage" and probe_at then resume(batch) end
  end
  end_worked_item(batch, id, args.ending, args.outcome, args.fingerprint, args.cause)
elseif args.delay > 0 then
  move(batch, id, "waiting", now + args.delay)
else
  make_ready(batch, id)
end
announce(batch)
return "true"
