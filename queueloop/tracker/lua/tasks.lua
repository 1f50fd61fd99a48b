-- tasks: an item's sub-tasks, each followed by what it added. args: batch, item.
local found = {}
local function take(id) found[#found + 1] = {id = id, fields = fields(item_key(args.batch, id))} end
for _, id in ipairs(listed(args.batch, args.item, "tasks")) do
  take(id)
  for _, added in ipairs(listed(args.batch, id, "added")) do take(added) end
end
return cjson.encode(found)
