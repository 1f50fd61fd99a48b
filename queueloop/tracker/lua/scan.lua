-- scan: apply part of a producer's scan.
-- args: batch, scan (its name; absent for one that need not keep the batch open), finished,
--       gone (ids to supersede),
--       bookmarks (origin's number -> how far its source has got),
--       items (id, place, and the fields to set; a known id is put in its new place).
local batch, scans = args.batch, batch_key(args.batch, "scans")
if redis.call("EXISTS", batch_key(batch)) == 0 then return '"deleted"' end
if args.scan then redis.call("HSET", scans, args.scan, now) end

for _, id in ipairs(args.gone) do supersede(batch, id) end

for _, item in ipairs(args.items) do
  local key = item_key(batch, item.id)
  local set = redis.call("HGET", key, "set")
  redis.call("HSET", key, "place", item.place, unpack(item.fields))
  if set then redis.call("HDEL", key, "detached") end
  redis.call("ZADD", batch_key(batch, "order"), item.place, item.id)
  if not set then
    move(batch, item.id, "pending")
  elseif set == "superseded" then
    restore(batch, item.id)
  end
end

for origin, value in pairs(args.bookmarks) do redis.call("HSET", batch_key(batch), "bookmark:" .. origin, value) end

if args.finished then
  -- Producers that have been silent for a minute are dead, and must not keep the batch open for ever.
  for scan, seen in pairs(fields(scans)) do
    if scan == args.scan or now - tonumber(seen) > 60 then redis.call("HDEL", scans, scan) end
  end
end
announce(batch)
return '"ok"'
