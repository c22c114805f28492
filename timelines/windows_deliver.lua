-- Add the member ARGV[1] to each window that exists, and trim it to ARGV[2].
local member, cap = ARGV[1], tonumber(ARGV[2])
for _, key in ipairs(KEYS) do
  local size = redis.call('ZCARD', key)
  if size > 0 and redis.call('ZADD', key, '0', member) + size > cap then
    redis.call('ZREMRANGEBYRANK', key, ARGV[2], '-1')
  end
end
