-- process_keys: the keys that describe running processes. A backup leaves them out, and a restore keeps them.

local PROCESS_KEYS = {broker = true, drain = true, frozen = true, listeners = true, notice = true,
  restoring = true, serves = true, turn = true, worker = true, workers = true}

local function is_process_key(key)
  return PROCESS_KEYS[string.match(key, "^ql:([^:]*)")] or string.match(key, "^ql:b:[^:]+:attended$")
    or string.match(key, "^ql:b:[^:]+:barred:")
end
