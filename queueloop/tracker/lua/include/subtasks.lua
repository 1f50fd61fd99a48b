-- subtasks: adding, reopening, superseding and restoring items, together with their children.
-- An item lists the sub-tasks that it planned in `tasks`. Each of them names it as its `owner`, and the top item
-- as its `root`. A child that a sub-task's own code adds, such as a mail's invoice, is listed in that sub-task's
-- `added`, and has the same owner.
-- A child that several items have added has the first as its `parent`, and lists the others in `parents`.
-- The further documents in an item's file are its `pieces`. They are superseded, restored and moved with it, but
-- end on their own.
-- include: base, leases, states

local function get_json(batch, id, field)
  return cjson.decode(item_field(batch, id, field) or "[]")
end

local function append_child(batch, id, field, child)
  local ids = get_json(batch, id, field)
  for _, known in ipairs(ids) do
    if known == child then return end
  end
  ids[#ids + 1] = child
  redis.call("HSET", item_key(batch, id), field, cjson.encode(ids))
end

local function remove_child(batch, id, field, child)
  local ids = get_json(batch, id, field)
  for i, known in ipairs(ids) do
    if known == child then
      table.remove(ids, i)
      return redis.call("HSET", item_key(batch, id), field, #ids > 0 and cjson.encode(ids) or "[]")
    end
  end
end

-- Gives an item's pieces its place, and sources that begin with its own.
local function move_pieces(batch, id)
  local place, source = get_fields(item_key(batch, id), "place", "source")
  for _, piece in ipairs(get_json(batch, id, "pieces")) do
    redis.call("HSET", item_key(batch, piece), "place", place, "source", source .. item_field(batch, piece, "path"))
    redis.call("ZADD", batch_key(batch, "order"), "XX", place, piece)
    move_pieces(batch, piece)
  end
end

-- Calls `visit` for each descendant, except those that another owner has taken over.
local function each_descendant(batch, id, visit)
  for field, owner in pairs({tasks = id, added = item_field(batch, id, "owner")}) do
    for _, child in ipairs(get_json(batch, id, field)) do
      if item_field(batch, child, "owner") == owner then
        visit(child)
        each_descendant(batch, child, visit)
      end
    end
  end
end

-- Keeps what an earlier release showed only by an item's `ended`: when it came, and whether it has been exported.
local function keep_history(batch, id)
  local key = item_key(batch, id)
  local state, ended, outcome = get_fields(key, "set", "ended", "outcome")
  if not (ended and redis.call("HEXISTS", key, "claim:file") == 1) then return end
  redis.call("HSETNX", key, "arrived", ended)
  if state == "completed" and tonumber(ended) <= get_number(batch_key(batch), "exported") then
    redis.call("HSETNX", key, "exported_outcome", outcome)
  end
end

-- Makes an item pending with fresh attempts, and sets and removes the given fields. It will run under the job
-- and model that it ended under (`pinned`), unless `unset` names that field.
local function reopen_item(batch, id, set, unset)
  local key = item_key(batch, id)
  local state, fingerprint = get_fields(key, "set", "fingerprint")
  keep_history(batch, id)
  if ENDED[state] and fingerprint and fingerprint ~= "" then redis.call("HSET", key, "pinned", fingerprint) end
  local attempts = get_number(key, "attempts")
  -- An attempt that was cut short goes on from its journal, unless another model is to make it.
  if set.retried and (exists(batch_key(batch, "provider_batches"))
    or redis.call("HEXISTS", journal_key(batch, id), "reply:" .. (attempts + 1) .. ".1") == 1) then
    attempts = redis.call("HINCRBY", key, "attempts", 1)
  end
  local spent = string.format("%.0f", get_number(key, "cost") + get_number(key, "tasks_cost"))
  redis.call("HSET", key, "attempts_before", attempts, "cost_before", spent)
  move_item(batch, id, "pending")
  redis.call("HDEL", key, "outcome", "cause", "ended", "lost", "died_alone", "pruned", "undo", "recheck", "fresh",
    "reconciled", "dismissed", "waited", unpack(unset))
  for field, value in pairs(set) do redis.call("HSET", key, field, value) end
end

local function redo_item(batch, id) reopen_item(batch, id, {}, {"carried", "reviewed", "rests_on"}) end

-- Whether a sub-task has changed since the item used its result. `rests_on` has the `ended` of each one used.
local function is_out_of_date(batch, id)
  for task, ended in pairs(get_json(batch, id, "rests_on")) do
    if item_field(batch, task, "ended") ~= ended then return true end
  end
end

local function supersede_item(batch, id, keeps_pieces)
  local function supersede_one(each)
    local set = item_field(batch, each, "set")
    if not set or set == "superseded" then return end
    revoke_lease(batch, each)
    redis.call("HSET", item_key(batch, each), "was", ENDED[set] and set or "pending")
    if not ENDED[set] then redis.call("HSET", item_key(batch, each), "unended_since", now) end
    redis.call("ZREM", batch_key(batch, "order"), each)
    move_item(batch, each, "superseded")
    if keeps_pieces and each == id then return end
    for _, piece in ipairs(get_json(batch, each, "pieces")) do supersede_one(piece) end
  end
  supersede_one(id)
  each_descendant(batch, id, supersede_one)
end

local function attach_to_parent(batch, id, parent, owner)
  local key = item_key(batch, id)
  local place, priority, rank = get_fields(item_key(batch, parent), "place", "priority", "rank")
  redis.call("HSET", key, "place", place, "parent", parent)
  if rank then redis.call("HSET", key, "priority", priority, "rank", rank) end
  redis.call("ZADD", batch_key(batch, "order"), place, id)
  if owner then
    local root, depth = get_fields(item_key(batch, owner), "root", "depth")
    redis.call("HSET", key, "owner", owner, "root", root or owner, "depth", (depth or 0) + 1)
  end
end

-- Returns a superseded item and its descendants to the states that they had.
local function restore_item(batch, id)
  local was, ended, own_owner = get_fields(item_key(batch, id), "was", "ended", "owner")
  move_item(batch, id, was, ENDED[was] and ended or nil)
  for field, owner in pairs({tasks = id, added = own_owner, pieces = own_owner}) do
    for _, child in ipairs(get_json(batch, id, field)) do
      if item_field(batch, child, "set") == "superseded" then
        attach_to_parent(batch, child, id, owner)
        restore_item(batch, child)
      end
    end
  end
  if ENDED[was] and is_out_of_date(batch, id) then redo_item(batch, id) end
end

-- Creates a child, or takes over one that an earlier version of its owner left. Returns its id, which gets a
-- suffix if a live item of another owner has the same.
local function create_child(batch, id, parent, owner, given)
  local set, holder = get_fields(item_key(batch, id), "set", "owner")
  if owner then
    local own_id = id .. "-" .. owner
    local is_taken = set and set ~= "superseded" and holder ~= owner
    if is_taken or exists(item_key(batch, own_id)) then
      id, set = own_id, item_field(batch, own_id, "set")
    end
    append_child(batch, parent, parent == owner and "tasks" or "added", id)
  end
  if set and set ~= "superseded" then
    if not owner and item_field(batch, id, "parent") ~= parent then append_child(batch, id, "parents", parent) end
    return id
  end
  given.pinned = item_field(batch, parent, "pinned") or nil
  for field, value in pairs(given) do redis.call("HSET", item_key(batch, id), field, value) end
  attach_to_parent(batch, id, parent, owner)
  if set then restore_item(batch, id) else move_item(batch, id, "pending") end
  return id
end
