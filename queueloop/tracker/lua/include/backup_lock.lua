-- backup_lock: while a backup reads the keys or a restore writes them, nothing else may change them. Scripts
-- begin by checking for that. Clients retry after a BUSY error.
-- include: base

local function is_locked_for_backup() return redis.call("EXISTS", "ql:frozen", "ql:restoring") > 0 end

local function busy_error()
  return redis.error_reply("BUSY with a " .. (exists("ql:frozen") and "backup" or "restore"))
end
