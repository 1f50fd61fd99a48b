-- read_requests: reads the requests that wait for a provider batch. An item whose request was built under an
-- earlier spec is woken instead, to build it again.
-- args: batch, ids.
-- returns: the requests.
-- include: base, backup_lock, states

if is_locked_for_backup() then return busy_error() end
local revision, created = get_fields(batch_key(args.batch), "revision", "created")
local requests = {}
for _, id in ipairs(args.ids) do
  local parked, request = get_fields(item_key(args.batch, id), "parked", "request")
  if parked == "batch_api" then
    local is_current = cjson.decode(request).revision == revision .. created
    if is_current then requests[#requests + 1] = request else make_ready(args.batch, id) end
  end
end
return cjson.encode(requests)
