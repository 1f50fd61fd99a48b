-- finish: running -> completed | failed | needs_review | waiting | pending. Only the lease's holder may.
-- args: token, ending (one of the first three, or "pending"), notes, set (item fields), elapsed, and either
--       outcome, fingerprint and cause, or delay (seconds to wait), or awaits (ids of sub-tasks), or park (a group).
-- returns: whether the lease was still held.
-- include: base, backup_lock, clock_jumps, events, journal, leases, states, stops, subtasks

if is_locked_for_backup() then return busy_error() end
correct_for_clock_jump()
write_even_when_full()
local lease = release_lease(args.token)
if not lease then return "false" end
local batch, id = lease.batch, lease.item
add_to_journal(batch, id, true, nil, args.notes)
for field, value in pairs(args.set) do redis.call("HSET", item_key(batch, id), field, value) end

local function await(tasks)
  local open = 0
  for _, task in ipairs(tasks) do
    local set = item_field(batch, task, "set")
    if set and not ENDED[set] and set ~= "superseded" then
      open = open + redis.call("SADD", batch_key(batch, "awaited:" .. id), task)
    end
  end
  if open > 0 then move_item(batch, id, "waiting", "+inf") else make_ready(batch, id) end
end

if args.awaits then
  await(args.awaits)
elseif args.park then
  local asker = string.match(args.park, "^behind:(.*)")
  if asker and not item_field(batch, asker, "asks") then make_ready(batch, id) else park_item(batch, id, args.park) end
elseif ENDED[args.ending] and is_out_of_date(batch, id) and redis.call("HEXISTS", item_key(batch, id), "undo") == 0 then
  redo_item(batch, id)
elseif ENDED[args.ending] then
  -- settle.lua lifts a stop when a model answers a probe. An item may need no model, so its end lifts a storage stop.
  if lease.probing then
    local cause, probe_at = get_fields(batch_key(batch), "stop", "probe_at")
    if cause == "storage" and probe_at then resume_batch(batch) end
  end
  end_worked_item(batch, id, args.ending, args.outcome, args.fingerprint, args.cause)
elseif args.delay > 0 then
  move_item(batch, id, "waiting", now + args.delay)
else
  make_ready(batch, id)
end
queue_event_if_idle(batch)
return "true"
