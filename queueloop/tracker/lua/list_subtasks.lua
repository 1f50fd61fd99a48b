-- list_subtasks: reads an item's sub-tasks.
-- args: batch, item.
-- returns: the id and fields of each, followed by those of the children that it added.
-- include: base, backup_lock, subtasks

if is_locked_for_backup() then return busy_error() end
local found = {}
local function take(id) found[#found + 1] = {id = id, fields = get_hash(item_key(args.batch, id))} end
for _, id in ipairs(get_json(args.batch, args.item, "tasks")) do
  take(id)
  for _, added in ipairs(get_json(args.batch, id, "added")) do take(added) end
end
return cjson.encode(found)
