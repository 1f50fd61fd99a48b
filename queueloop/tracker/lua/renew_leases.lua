-- renew_leases: extends those of the leases that still exist.
-- args: tokens, lease_seconds, elapsed.
-- returns: null.
-- include: base, backup_lock, clock_jumps

if is_locked_for_backup() then return busy_error() end
correct_for_clock_jump()
write_even_when_full()
for _, token in ipairs(args.tokens) do redis.call("ZADD", "ql:leases", "XX", now + args.lease_seconds, token) end
return "null"
