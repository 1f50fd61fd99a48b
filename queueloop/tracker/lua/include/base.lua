-- base: a script's arguments, the time, the map of all keys, and helpers to read them.
-- A script takes one JSON object, `args`, and returns one JSON value.
--
-- Every key starts with "ql:". B is a batch's name, which holds no colon. Money is in billionths of a USD.
--   format             string  the version of everything below
--   batches, active    sets    every batch; those that may have work left
--   b:B                hash    the batch's spec, ceilings and spend, and why it is stopped
--   b:B:item:ID        hash    one item; `set` is its state, and `place` its position in the input
--   b:B:journal:ID     hash    its replies, tool outputs and trace, until retention drops them
--   b:B:STATE          zsets   the items in each state, as states.lua describes
--   b:B:order          zset    every item that is not superseded, by place
--   b:B:awaited:ID     set     the unfinished sub-tasks that an item waits for
--   b:B:parked:G       zset    the items that are parked in the group G, by rank
--   b:B:parked         zset    those groups, by when an item last joined each; `behind:ID` only once it is due
--   b:B:asking         hash    digest of a request -> the item that is asking for its reply
--   b:B:provider_batches  hash  label -> a provider batch that is not settled yet (see provider_batches.lua)
--   b:B:lines:P        hash    custom id -> the reservation and the items of one request in the provider batch P
--   b:B:threshold      hash    the group of rows that waits for one threshold: its seed, round and decision
--   b:B:threshold:rows zset    its rows, by confidence
--   b:B:failed:K       zset    the items that failed with the kind of error K, by end time
--   b:B:causes         zset    those kinds, by how many items each has
--   b:B:history:W      list    the batch's totals at the start of recent intervals of W seconds
--   b:B:origins        hash    path of a file that a producer read -> its number
--   b:B:ids            hash    the id that a user gave a row -> its added item, or else its latest, which may be superseded
--   b:B:fingerprints   hash    fingerprint of a job and model -> how many items ended under it
--   b:B:specs          hash    fingerprint -> an earlier spec of the batch
--   b:B:replies        hash    digest of a request -> the item and journal entry that hold its reply
--   b:B:texts          hash    digest -> prompt text that items share
--   b:B:records        hash    KIND:NAME -> a bank statement, or what an export has handed over
--   b:B:events         zset    the items with an ending that the webhook has not taken yet, by when to try it
--   b:B:tombstones     hash    deleted item -> digests of its input (see ingest/deleted_inputs.py)
--   b:B:dropped        set     the blobs of deleted items, until the blob store has been swept
--   b:B:scans          hash    scan in progress -> its last heartbeat
--   b:B:busy           set     the `key` of each running item; items with equal keys run one at a time
--   b:B:day:N          hash    one day's spend; expires
--   b:B:firing:F       hash    one scheduled run's spend; expires
--   b:B:memory         set     the memory entries that the batch has used, each as [memory, key]
--   b:B:attended       string  the heartbeat of a `run` command that works on the batch; expires
--   b:B:barred:W       string  worker W lacks what the batch needs, and leaves it to `run`; expires
--   turn:B             hash    the batch lock, which lets one `run` at a time work on the batch
--   schedules          set     the names of the schedules
--   schedule:B         hash    its rule, next time (`due`), run in progress (`firing`) and `last` result
--   month:N, held      hashes  over all batches: one month's spend; open reservations and sums set aside
--   call:C             hash    one call's reservation; kept for a day if it is booked without a reply
--   leases, lease:T    zset of lease tokens by expiry; hash of one lease
--   workers, tick      zset of workers by last tick; time of the last tick of any worker
--   worker:W           set     the lease tokens that worker W holds
--   serves:W           string  the one batch that W serves; expires
--   drain:W            string  W takes no more items, so that it can run a suspect alone; expires
--   notice:W           string  the progress of W's download; expires
--   models             set     the keys of the models that have been called
--   model:M            hash    cool-down, health, learnt rate limit (`pace`), admission queue (`line:B`); expires
--   model:M:calls      list    when its latest calls were sent; expires
--   memory:N           hash    what a job remembers
--   memory_users       hash    memory entry -> how many batches use it
--   memory_items       hash    memory entry -> how many items use it; each has the field `uses:ENTRY`
--   memory_kept        set     the memory entries that a person has set, which outlast their batches
--   claims             hash    unique key -> the item that has claimed it
--   changes            zset    who changed what, by time; the latest 5,000
--   events             zset    endings and pauses that no webhook has taken yet, by when to try them
--   listeners          hash    a batch, or "*" for all -> when a process last offered to send its events;
--                              after "items:", those of its items
--   notifying          set     the batches that may have `events`
--   erasing            hash    batch whose dropped data may still be in Redis's files -> when it was dropped
--   unswept            set     the batches that may have blobs which no item needs
--   clock              hash    a recent time (`seen`), and the sum of all clock jumps (`jumped`)
--   frozen, restoring  strings the backup lock: the token of a running backup (expires), or of a restore
--
-- Two channels spare their subscribers a wait. A message may be lost, so they poll as well.
--   work               the name of a batch that items were added to
--   ended:B            the id of an item that has ended

local args = cjson.decode(ARGV[1])
local redis_time = redis.call("TIME")
local now = tonumber(redis_time[1]) + tonumber(redis_time[2]) / 1e6
local DAY = 86400

local function today() return math.floor(now / DAY) end
local function next_midnight() return (today() + 1) * DAY end

local function batch_key(batch, part)
  return "ql:b:" .. batch .. (part and ":" .. part or "")
end

local function item_key(batch, id) return batch_key(batch, "item:" .. id) end
local function journal_key(batch, id) return batch_key(batch, "journal:" .. id) end
local function set_size(batch, set) return redis.call("ZCARD", batch_key(batch, set)) end
local function exists(key) return redis.call("EXISTS", key) == 1 end
local function item_field(batch, id, field) return redis.call("HGET", item_key(batch, id), field) end
local function get_fields(key, ...) return unpack(redis.call("HMGET", key, ...)) end
local function get_number(key, field) return tonumber(redis.call("HGET", key, field)) or 0 end

local function get_hash(key)
  local flat, named = redis.call("HGETALL", key), {}
  for i = 1, #flat, 2 do named[flat[i]] = flat[i + 1] end
  return named
end

local function increment(key, field, amount)
  if amount ~= 0 then redis.call("HINCRBY", key, field, string.format("%.0f", amount)) end
end

-- When Redis is out of memory, it refuses a script's first write unless that is a deletion, and allows all later
-- ones. So scripts that store paid work or free memory begin by deleting a key that never exists.
local function write_even_when_full() redis.call("DEL", "ql:nothing") end

-- Code that is defined in a script reaches only the workers that the script starts, each for that one batch.
local function needs_script(batch) return redis.call("HEXISTS", batch_key(batch), "script") == 1 end

-- pcall, since a Redis user may be allowed no channels.
local function publish(channel, message) redis.pcall("PUBLISH", "ql:" .. channel, message) end

local function count_unfinished(batch)
  return set_size(batch, "pending") + set_size(batch, "suspect")
    + set_size(batch, "waiting") + set_size(batch, "running")
end
