-- Log the names in ARGV[3...], keep the newest ARGV[1], and expire after ARGV[2] seconds.
-- The member '' has the lowest score: the position above which the log is complete.
local key, kept = KEYS[1], tonumber(ARGV[1])
local top = tonumber(redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')[2])
if not top then
  return -- Without a log, no process trusts its own cache.
end
for i = 3, #ARGV do
  redis.call('ZADD', key, top + 1, ARGV[i])
end
local excess = redis.call('ZCARD', key) - 1 - kept
if excess > 0 then
  local floor = redis.call('ZRANGE', key, excess, excess, 'WITHSCORES')[2]
  redis.call('ZREMRANGEBYRANK', key, 1, excess)
  redis.call('ZADD', key, floor, '')
end
redis.call('EXPIRE', key, ARGV[2])
