-- Complete a window. ARGV: the builder's marker, the members joined, the cap, the TTL.
local key, members, cap = KEYS[1], ARGV[2], tonumber(ARGV[3])
local size = redis.call('ZCARD', key)
if redis.call('ZREM', key, ARGV[1]) == 0 then
  return -- Dropped meanwhile, so what was loaded may be stale.
end
if size >= cap then
  redis.call('DEL', key) -- Deliveries filled it, and the marker may have pushed one out.
  return
end
local args = {}
for i = #members - 7, 1, -8 do -- Oldest first, so that each goes in at the front.
  args[#args + 1] = '0'
  args[#args + 1] = string.sub(members, i, i + 7)
end
redis.call('ZADD', key, unpack(args))
redis.call('ZREMRANGEBYRANK', key, cap, -1)
redis.call('EXPIRE', key, ARGV[4])
