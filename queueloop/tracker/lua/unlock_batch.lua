-- unlock_batch: releases the batch lock, if the token holds it. It also runs during a backup, which skips that key.
-- args: batch, token.
-- returns: null.
-- include: base

local key = "ql:turn:" .. args.batch
if redis.call("HGET", key, "token") == args.token then redis.call("DEL", key) end
return "null"
