-- lock_batch: takes or renews the batch lock. It also runs during a backup, which skips that key.
-- args: batch, token, seconds (for which the lock lasts without renewal).
-- returns: whether the token holds it.
-- include: base

write_even_when_full()
local key = "ql:turn:" .. args.batch
local lock = get_hash(key)
if lock.token and lock.token ~= args.token then
  -- A long gap since the last check means an outage, a laptop's sleep or a clock jump. The holder could not renew
  -- meanwhile, so its time starts again.
  if math.abs(now - lock.looked) > lock.seconds / 2 then lock.renewed = now end
  if now - lock.renewed < tonumber(lock.seconds) then
    redis.call("HSET", key, "looked", now, "renewed", lock.renewed)
    return "false"
  end
end
redis.call("HSET", key, "token", args.token, "seconds", args.seconds, "looked", now, "renewed", now)
return "true"
