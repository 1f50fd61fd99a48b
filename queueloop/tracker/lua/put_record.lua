-- put_record: writes or deletes one of a batch's records.
-- args: batch, name, value (absent: delete), once (keep a record that exists).
-- returns: whether the record is now as given.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
if not exists(batch_key(args.batch)) then return "false" end
local key = batch_key(args.batch, "records")
if not args.value then
  redis.call("HDEL", key, args.name)
  return "true"
end
redis.call(args.once and "HSETNX" or "HSET", key, args.name, args.value)
return cjson.encode(redis.call("HGET", key, args.name) == args.value)
