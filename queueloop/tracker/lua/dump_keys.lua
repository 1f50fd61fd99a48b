-- dump_keys: reads a page of keys for a backup, and takes or extends the backup lock.
-- args: token, first (takes the lock), cursor, key (read a page of this one large key instead).
-- returns: the next cursor, entries ({key, type, values, expiry in ms or 0}) and the names of large keys, or null
--          when the lock has expired.
-- include: base, process_keys

write_even_when_full()
if not args.first and redis.call("GET", "ql:frozen") ~= args.token then return "null" end
redis.call("SET", "ql:frozen", args.token, "EX", 10)

local LARGE = 1000
local SIZE = {hash = "HLEN", set = "SCARD", zset = "ZCARD"}
local PAGE = {hash = "HSCAN", set = "SSCAN", zset = "ZSCAN"}
local entries, large = {}, {}

local function add_entry(key, kind, values)
  local left = redis.call("PTTL", key)
  if #values > 0 then
    entries[#entries + 1] = {key, kind, values, string.format("%.0f", left < 0 and 0 or now * 1000 + left)}
  end
end

local function read_whole(key, kind)
  if kind == "string" then return {redis.call("GET", key)} end
  if kind == "hash" then return redis.call("HGETALL", key) end
  if kind == "set" then return redis.call("SMEMBERS", key) end
  if kind == "zset" then return redis.call("ZRANGE", key, 0, -1, "WITHSCORES") end
  if kind == "none" then return {} end
  return redis.call("LRANGE", key, 0, -1)
end

local page
if args.key then
  local kind = redis.call("TYPE", args.key).ok
  page = PAGE[kind] and redis.call(PAGE[kind], args.key, args.cursor, "COUNT", LARGE) or {"0", {}}
  add_entry(args.key, kind, page[2])
else
  page = redis.call("SCAN", args.cursor, "MATCH", "ql:*", "COUNT", 500)
  for _, key in ipairs(page[2]) do
    if not is_process_key(key) then
      local kind = redis.call("TYPE", key).ok
      if SIZE[kind] and redis.call(SIZE[kind], key) > LARGE then
        large[#large + 1] = key
      else
        add_entry(key, kind, read_whole(key, kind))
      end
    end
  end
end
return cjson.encode({cursor = page[1], entries = entries, large = large})
