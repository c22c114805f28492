-- Up to ARGV[2] members from the bound ARGV[1] on, joined; nil if the window is not built.
local first = redis.call('ZRANGE', KEYS[1], 0, 0)[1]
if not first or string.byte(first) == 0 then
  return false
end
redis.call('EXPIRE', KEYS[1], ARGV[3])
return table.concat(redis.call('ZRANGEBYLEX', KEYS[1], ARGV[1], '+', 'LIMIT', 0, ARGV[2]))
