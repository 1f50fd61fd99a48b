-- load: how many items the least busy live worker holds, among a sample if the fleet is large.
-- args: silence (seconds after which a worker is not counted).
local SAMPLE = 16
local live, least = redis.call("ZRANGEBYSCORE", "ql:workers", now - args.silence, "+inf"), nil
local first = tonumber(clock[2]) % math.max(1, #live)
for i = 1, math.min(SAMPLE, #live) do
  least = math.min(least or math.huge, redis.call("SCARD", "ql:worker:" .. live[(first + i) % #live + 1]))
end
return cjson.encode(least or 0)
