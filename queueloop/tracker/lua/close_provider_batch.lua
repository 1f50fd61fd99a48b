-- close_provider_batch: sent:P -> batch_api, for the items of a closing provider batch that got no result.
-- args: batch, label.
-- returns: whether the provider batch is gone. Call it until it is.
-- include: base, backup_lock, provider_batches, states

if is_locked_for_backup() then return busy_error() end
write_even_when_full()
local batch, record = args.batch, load_provider_batch(args.batch, args.label)
if not record or record.state ~= "closing" then return "true" end
for _, id in ipairs(release_lines(batch, args.label, record.billed)) do
  if item_field(batch, id, "parked") == "sent:" .. args.label then park_item(batch, id, "batch_api") end
end
return cjson.encode(not load_provider_batch(batch, args.label))
