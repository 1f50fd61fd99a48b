-- join_threshold_group: ends a group that is done or out of date, begins the next, and adds up to 500 rows to it.
-- args: batch, seed (for a new group).
-- returns: the group, which is `joining` for as long as this must be called again, or null if there is none.
-- include: base, backup_lock, escalation, states

if is_locked_for_backup() then return busy_error() end
local batch = args.batch
local key, rows = batch_key(batch, "threshold"), batch_key(batch, "threshold:rows")
local fingerprint, agreement, samples_all = get_fields(batch_key(batch), "fingerprint", "agreement", "samples_all")
local group = get_hash(key)

if group.seed and (group.fingerprint ~= fingerprint or not (group.joining or exists(parked_key(batch, JOINED)))) then
  -- So that it cannot go on with some of its rows, if the batch gets its earlier job or rate back meanwhile.
  redis.call("HSET", key, "fingerprint", "")
  if #wake_group(batch, JOINED, 500) > 0 then return '{"joining": "1"}' end
  redis.call("UNLINK", key, rows)
end
if not exists(key) then
  if not is_threshold_due(batch) then return "null" end
  redis.call("HSET", key, "seed", args.seed, "fingerprint", fingerprint, "agreement", agreement or "",
    "samples_all", samples_all or "", "round", 0, "joining", 1)
end

if redis.call("HEXISTS", key, "joining") == 1 then
  for _, id in ipairs(redis.call("ZRANGE", parked_key(batch, UNJOINED), 0, 499)) do
    local cheap, confidence, under, pinned = get_fields(item_key(batch, id), "cheap", "confidence", "cheap_under",
      "pinned")
    if under ~= (pinned or fingerprint) then
      make_ready(batch, id) -- it is judged again, under the job and models that the batch has now
    elseif cheap == "" or under ~= fingerprint then
      route_row(batch, id, "failed")
    else
      redis.call("ZADD", rows, tonumber(confidence) or -1, id)
      park_item(batch, id, JOINED)
    end
  end
  if not exists(parked_key(batch, UNJOINED)) then redis.call("HDEL", key, "joining") end
end
group = get_hash(key)
group.size = redis.call("ZCARD", rows)
return cjson.encode(group)
