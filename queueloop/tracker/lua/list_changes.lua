-- list_changes: reads the log of who changed what.
-- args: batch (absent: all), count.
-- returns: the latest entries, each with its time.
-- include: base, backup_lock

if is_locked_for_backup() then return busy_error() end
local prefix, found = args.batch and args.batch .. ":" or "", {}
for _, entry in ipairs(redis.call("ZREVRANGE", "ql:changes", 0, args.batch and -1 or args.count - 1)) do
  if string.sub(entry, 1, #prefix) == prefix then
    found[#found + 1] = {entry, redis.call("ZSCORE", "ql:changes", entry)}
    if #found == args.count then break end
  end
end
return cjson.encode(found)
