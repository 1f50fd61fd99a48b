-- number_origin: numbers a file that a producer reads, the same for every producer.
-- args: batch, path.
-- returns: the number.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local numbers = batch_key(args.batch, "origins")
if exists(batch_key(args.batch)) then
  redis.call("HSETNX", numbers, args.path, redis.call("HLEN", numbers) + 1)
end
return cjson.encode(get_number(numbers, args.path))
