-- offer_request: says how a request goes on that may travel in a pack or a provider batch.
-- args: token, reuse (see replies.lua), cost (its worst case alone), texts (shared by the batch), and for a pack
--       that is sent at once, group and size.
-- returns: a verdict: park, lead (with the `requests` of the other rows, which now wait behind this item), stopped,
--          item_cost or lease_lost. Or a verdict of look_up_reply.
-- include: base, backup_lock, ceilings, replies, states, stops, synthesis_budget

if is_locked_for_backup() then return busy_error() end
local function verdict(word, requests) return cjson.encode({verdict = word, requests = requests}) end

local lease = get_hash("ql:lease:" .. args.token)
if not lease.batch then return verdict("lease_lost") end
local batch, id = lease.batch, lease.item
local is_stopped = check_stop(batch)
if is_stopped and not lease.probing then return verdict("stopped") end
local found = not is_stopped and look_up_reply(batch, id, args.reuse)
if found then return cjson.encode(found) end
if check_item_ceiling(batch, id, kept_for_syntheses(batch, id)) == "item_cost" then return verdict("item_cost") end
share_texts(batch, args.texts)
if not args.group then return verdict("park") end

-- The lease remembers its pack, so that a repeat of this script gets the same rows.
if lease.packed ~= args.reuse.request then
  local others = redis.call("ZRANGE", parked_key(batch, args.group), 0, args.size - 2)
  local must_lead = redis.call("HDEL", item_key(batch, id), "leads") == 1 or lease.probing
  if #others < args.size - 1 and not must_lead then return verdict("park") end
  start_asking(batch, id, args.reuse.request)
  for _, other in ipairs(others) do park_item(batch, other, "behind:" .. id) end
  lease.pack = cjson.encode(others)
  redis.call("HSET", "ql:lease:" .. args.token, "packed", args.reuse.request, "pack", lease.pack)
end
local requests = {}
for _, other in ipairs(cjson.decode(lease.pack)) do
  requests[#requests + 1] = item_field(batch, other, "request") or nil
end
return verdict("lead", requests)
