-- drop_dead_replies: removes a page of a batch's pointers to replies whose items have been deleted.
-- args: batch, cursor.
-- returns: the next cursor.
-- include: base, backup_lock
if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local key = batch_key(args.batch, "replies")
local page = redis.call("HSCAN", key, args.cursor, "COUNT", 1000)
for i = 1, #page[2], 2 do
  if not exists(item_key(args.batch, string.match(page[2][i + 1], "^%S+"))) then redis.call("HDEL", key, page[2][i]) end
end
return cjson.encode(page[1])
