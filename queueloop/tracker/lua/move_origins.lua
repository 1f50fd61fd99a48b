-- move_origins: records that files which a producer read are now at other paths.
-- args: batch, moves (old path -> new).
-- returns: null.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local numbers = batch_key(args.batch, "origins")
for old, new in pairs(args.moves) do
  local number = redis.call("HGET", numbers, old)
  if number and redis.call("HSETNX", numbers, new, number) == 1 then redis.call("HDEL", numbers, old) end
end
return "null"
