-- restore_keys: one step of a restore.
-- args: token, and one of begin (take the backup lock, unless there are batches), cursor (remove a page of what
--       an interrupted restore left) or entries (write them, as dump_keys.lua gives them).
-- returns: for begin "begun", "resumed" or "occupied"; for cursor the next one; for entries true. Null when
--          another restore has taken over.
-- include: base, process_keys

local holder = redis.call("GET", "ql:restoring")
if args.begin then
  if not holder and redis.call("SCARD", "ql:batches") > 0 then return '"occupied"' end
  redis.call("SET", "ql:restoring", args.token)
  return holder and holder ~= args.token and '"resumed"' or '"begun"'
end
if holder ~= args.token then return "null" end

if args.cursor then
  local page = redis.call("SCAN", args.cursor, "MATCH", "ql:*", "COUNT", 1000)
  for _, key in ipairs(page[2]) do
    if not is_process_key(key) then redis.call("DEL", key) end
  end
  return cjson.encode(page[1])
end

local ADD = {string = "SET", hash = "HSET", set = "SADD", zset = "ZADD", list = "RPUSH"}
for _, entry in ipairs(args.entries) do
  local key, kind, values, expires = unpack(entry)
  if kind == "list" then redis.call("DEL", key) end
  if kind == "zset" then
    for i = 1, #values, 2 do values[i], values[i + 1] = values[i + 1], values[i] end
  end
  if string.match(key, "^ql:month:") then
    -- Deleted batches may have spent more since the backup.
    for i = 1, #values, 2 do
      if get_number(key, values[i]) > tonumber(values[i + 1]) then
        values[i + 1] = redis.call("HGET", key, values[i])
      end
    end
  end
  for i = 1, #values, 1000 do redis.call(ADD[kind], key, unpack(values, i, math.min(i + 999, #values))) end
  if expires ~= "0" then redis.call("PEXPIREAT", key, expires) end
end
return "true"
