from cpprb import ReplayBuffer

fields = {"rew": {}, "next_obs": {}, "done": {}}
buffer = ReplayBuffer(16, fields, Nstep={"size": 6, "gamma": 0.5, "rew": "rew", "next": "next_obs"})
for t in range(8):
    buffer.add(rew=1, next_obs=16, done=t == 7)
buffer.on_episode_end()

done = buffer.get_all_transitions()["done"]
print("done:", done.ravel().astype(int).tolist())  # Documented: [0, 0, 1, 1, 1, 1, 1, 1]
