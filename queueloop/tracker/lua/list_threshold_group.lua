-- list_threshold_group: reads up to 1,000 rows of the batch's group.
-- args: batch, from (a rank).
-- returns: for each its id, its confidence (-1: none), and its state: waiting (for the threshold), busy (with a
--          model), agrees (with the strong model), or other.
-- include: base, backup_lock, escalation, states

if is_locked_for_backup() then return busy_error() end
local found = redis.call("ZRANGE", batch_key(args.batch, "threshold:rows"), args.from, args.from + 999, "WITHSCORES")
local rows = {}
for i = 1, #found, 2 do
  local set, parked, agrees = get_fields(item_key(args.batch, found[i]), "set", "parked", "agrees")
  local is_busy = set and not ENDED[set] and set ~= "superseded" and parked ~= UNJOINED
  local state = parked == JOINED and "waiting" or is_busy and "busy" or agrees == "1" and "agrees" or "other"
  rows[#rows + 1] = {found[i], found[i + 1], state}
end
return cjson.encode(rows)
