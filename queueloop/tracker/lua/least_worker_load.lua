-- least_worker_load: finds the least busy live worker, among a sample if there are many.
-- args: silence (seconds without a tick after which a worker is not counted).
-- returns: how many items it holds.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local SAMPLE = 16
local live, least = redis.call("ZRANGEBYSCORE", "ql:workers", now - args.silence, "+inf"), nil
local first = tonumber(redis_time[2]) % math.max(1, #live)
for i = 1, math.min(SAMPLE, #live) do
  least = math.min(least or math.huge, redis.call("SCARD", "ql:worker:" .. live[(first + i) % #live + 1]))
end
return cjson.encode(least or 0)
