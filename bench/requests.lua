-- For wrk: send requests drawn at random from a file, in which the byte 1 separates them.
local requests = {}

function init(args)
  for raw in io.open(args[1], 'rb'):read('*a'):gmatch('[^\1]+') do
    requests[#requests + 1] = raw
  end
  math.randomseed(os.time())
end

function request()
  return requests[math.random(#requests)]
end
