-- load: how many items a live worker holds on average. args: silence (seconds after which one is not counted).
local workers = redis.call("ZCOUNT", "ql:workers", now - args.silence, "+inf")
return cjson.encode(redis.call("ZCARD", "ql:leases") / math.max(1, workers))
