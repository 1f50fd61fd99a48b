-- read_history: reads a batch's totals over time.
-- args: batch, width (of an interval, in seconds), count.
-- returns: the latest marks, the totals now, and the spend of the current period and month.
-- include: base, backup_lock, history, money

if is_locked_for_backup() then return busy_error() end
return cjson.encode({marks = redis.call("LRANGE", history_key(args.batch, args.width), -args.count, -1),
  totals = totals_of(args.batch), period = get_hash(period_key(args.batch)), month = get_hash(month_key())})
