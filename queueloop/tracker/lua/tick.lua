-- tick: records a worker's heartbeat, frees expired leases, and readies the items that are due.
-- args: worker, batch (absent: all), lease_seconds, standing, elapsed, full_message (for a stop when Redis is full).
-- returns: batch -> how many more of its items could run now.
-- include: base, backup_lock, clock_jumps, leases, standing, states, stops

if is_locked_for_backup() then return busy_error() end
correct_for_clock_jump()
local batches = args.batch and {args.batch} or redis.call("SMEMBERS", "ql:active")
local last = tonumber(redis.call("GET", "ql:tick")) or now
local written = redis.pcall("SET", "ql:tick", now)
if written.err then
  if not string.find(written.err, "OOM") then return written end
  write_even_when_full()
  redis.call("SET", "ql:tick", now)
  for _, batch in ipairs(batches) do
    if count_unfinished(batch) > 0 then stop_batch(batch, "storage", args.full_message, "probe_at", now + 30) end
  end
  batches = {}
end
redis.call("HSET", "ql:clock", "seen", now)  -- correct_for_clock_jump cannot write this to a full Redis
redis.call("ZADD", "ql:workers", now, args.worker)
if args.batch then redis.call("SET", "ql:serves:" .. args.worker, args.batch, "EX", 3600) end
redis.call("ZREMRANGEBYSCORE", "ql:workers", "-inf", now - 3600)

-- A long gap between ticks means an outage or a laptop's sleep. No worker could renew, so all leases start again.
if now - last > args.lease_seconds / 2 then
  for _, token in ipairs(redis.call("ZRANGE", "ql:leases", 0, -1)) do
    redis.call("ZADD", "ql:leases", now + args.lease_seconds, token)
  end
end
for _, token in ipairs(redis.call("ZRANGEBYSCORE", "ql:leases", "-inf", now, "LIMIT", 0, 1000)) do
  recover_lost_lease(token)
end

-- When no more rows are coming, one row of each pack that is not full is woken to send it.
-- So are the rows that wake_behind had no time for.
local PACK_WAIT = 0.2
local function wake_parked(batch)
  local groups = redis.call("ZRANGE", batch_key(batch, "parked"), 0, 999, "WITHSCORES")
  for i = 1, #groups, 2 do
    if string.find(groups[i], "^behind:") then wake_behind(batch, groups[i]) end
    local group, size = string.match(groups[i], "^(pack:(%d+):.*)")
    if group and math.abs(now - groups[i + 1]) > PACK_WAIT then
      redis.call("ZADD", batch_key(batch, "parked"), now, group)
      for _, id in ipairs(wake_group(batch, group, math.ceil(set_size(batch, "parked:" .. group) / size))) do
        redis.call("HSET", item_key(batch, id), "leads", 1)
      end
    end
  end
end

local wanted = {}
for _, batch in ipairs(batches) do
  local key = batch_key(batch)
  for _, id in ipairs(redis.call("ZRANGEBYSCORE", batch_key(batch, "waiting"), "-inf", now, "LIMIT", 0, 1000)) do
    make_ready(batch, id)
  end
  if set_size(batch, "pending") == 0 then wake_parked(batch) end
  begin_daily_ceilings(batch)
  local renews_at, probe_at = get_fields(key, "renews_at", "probe_at")
  if renews_at and now >= tonumber(renews_at) then resume_batch(batch) end
  local ready = set_size(batch, "pending") + math.min(1, set_size(batch, "suspect"))
  local free = get_number(key, "concurrency") - set_size(batch, "running")
  if count_unfinished(batch) == 0 then
    if not exists(batch_key(batch, "provider_batches")) then redis.call("SREM", "ql:active", batch) end
    redis.call("HDEL", key, "started")
  elseif not args.batch and needs_script(batch) then
    wanted[batch] = nil
  elseif not check_stop(batch) then
    wanted[batch] = math.min(ready, free)
  elseif args.standing and probe_at and now >= tonumber(probe_at) and set_size(batch, "running") == 0 then
    wanted[batch] = 1
  end
end
return cjson.encode(wanted)
