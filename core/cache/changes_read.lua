-- The log's position, whether it is complete above ARGV[1], and if so the names logged since.
-- A new log starts at ARGV[2], which is random, so that no position in a lost log fits it.
local key, asked = KEYS[1], tonumber(ARGV[1])
local top = tonumber(redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')[2])
if top == asked then
  return {top, 1, {}}
elseif not top then
  redis.call('ZADD', key, ARGV[2], '')
  redis.call('EXPIRE', key, ARGV[3])
  return {tonumber(ARGV[2]), 0, {}}
elseif asked > top or asked < tonumber(redis.call('ZSCORE', key, '')) then
  return {top, 0, {}}
end
return {top, 1, redis.call('ZREVRANGEBYSCORE', key, '+inf', '(' .. ARGV[1])}
