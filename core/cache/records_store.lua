-- Store a record if its ticket is still good. ARGV: the ticket, the record, the TTL.
-- An empty record means that Postgres has none; its key only has to outlive slower fills.
local header = redis.call('GETRANGE', KEYS[1], 0, 11)
if header == '' then
  return
end
local nonce, issued, stored = struct.unpack('>c4I4I4', header)
local ticket_nonce, ticket = struct.unpack('>c4I4', ARGV[1])
if ticket_nonce == nonce and ticket > stored then
  local value = struct.pack('>c4I4I4', nonce, issued, ticket) .. ARGV[2]
  redis.call('SET', KEYS[1], value, 'EX', ARGV[2] == '' and 60 or ARGV[3])
end
