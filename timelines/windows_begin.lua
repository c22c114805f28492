-- Open an absent window with the builder's marker, which starts with a zero byte and so sorts
-- first. It expires after ARGV[2] seconds, in case the builder dies.
if redis.call('EXISTS', KEYS[1]) == 1 then
  return 0
end
redis.call('ZADD', KEYS[1], 0, ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
return 1
