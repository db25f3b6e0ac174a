"""Model-written answers to the exercises of lesson 00, from the lesson's text."""

# %% check_route right named_moves
route = [DOWN, DOWN, RIGHT, RIGHT, UP, UP, RIGHT, RIGHT, DOWN, DOWN]

# %% check_route right plain_numbers
route = [1, 1, 2, 2, 3, 3, 2, 2, 1, 1]

# %% check_route right bumps_into_the_edge
route = [LEFT] + [DOWN] * 3 + [RIGHT] * 2 + [UP] * 3 + [RIGHT] * 2 + [DOWN] * 2

# %% check_route right drawn_with_a_detour
route = arrows("v ^ v v > > ^ ^ > > v v")

# %% check_route wrong one_step_short
route = [DOWN, DOWN, RIGHT, RIGHT, UP, UP, RIGHT, RIGHT, DOWN]

# %% check_route wrong through_a_hole
route = [DOWN, DOWN, RIGHT, RIGHT, RIGHT, RIGHT]

# %% check_route wrong turns_too_early
route = [DOWN, DOWN, RIGHT, RIGHT, UP, RIGHT, RIGHT, DOWN]


# %% check_discounted_return right running_weight
def discounted_return(rewards, gamma):
    total, weight = 0, 1
    for reward in rewards:
        total += weight * reward
        weight *= gamma
    return total


# %% check_discounted_return right enumerate_sum
def discounted_return(rewards, gamma):
    return sum(reward * gamma**wait for wait, reward in enumerate(rewards))


# %% check_discounted_return right numpy_dot
def discounted_return(rewards, gamma):
    return np.dot(rewards, gamma ** np.arange(len(rewards)))


# %% check_discounted_return right last_to_first_reduce
from functools import reduce


def discounted_return(rewards, gamma):
    return reduce(lambda later, reward: reward + gamma * later, rewards[::-1], 0)


# %% check_discounted_return wrong index_of_reward
def discounted_return(rewards, gamma):
    return sum(r * gamma ** rewards.index(r) for r in rewards)


# %% check_discounted_return wrong first_reward_discounted
def discounted_return(rewards, gamma):
    return sum(reward * gamma**t for t, reward in enumerate(rewards, start=1))


# %% check_discounted_return wrong recursion_run_forwards
def discounted_return(rewards, gamma):
    total = 0.0
    for reward in rewards:
        total = reward + gamma * total
    return total


# %% check_discounted_return wrong last_reward_only
def discounted_return(rewards, gamma):
    if not rewards:
        return 0.0
    return rewards[-1] * gamma ** (len(rewards) - 1)


# %% check_discounted_return wrong weight_squared
def discounted_return(rewards, gamma):
    total = rewards[0] if rewards else 0.0
    for reward in rewards[1:]:
        total += gamma * reward
        gamma *= gamma
    return total


# %% check_discounted_return wrong skips_penalties
def discounted_return(rewards, gamma):
    return sum(gamma**t * reward for t, reward in enumerate(rewards) if reward > 0)


# %% check_footprints right smallest_mend
def footprints(env, policy):
    state, _ = env.reset()
    states = [state]
    over = False
    while not over:
        next_state, _, terminated, truncated, _ = env.step(policy[state])
        states.append(next_state)
        state = next_state
        over = terminated or truncated
    return states


# %% check_footprints right last_of_the_list
def footprints(env, policy):
    states = [env.reset()[0]]
    while True:
        result = env.step(policy[states[-1]])
        states += [result[0]]
        if any(result[2:4]):
            return states


# %% check_footprints right two_flags
def footprints(env, policy):
    state, _ = env.reset()
    states = []
    terminated = truncated = False
    while not terminated and not truncated:
        states.append(state)
        state, _, terminated, truncated, _ = env.step(policy[state])
    return states + [state]


# %% check_footprints right generator
def footprints(env, policy):
    def walk():
        state, _ = env.reset()
        yield state
        ends = []
        while True not in ends:
            state, _, *ends, _ = env.step(policy[state])
            yield state

    return list(walk())


# %% check_footprints wrong terminated_and_truncated
def footprints(env, policy):
    state, _ = env.reset()
    states = [state]
    over = False
    while not over:
        state, _, terminated, truncated, _ = env.step(policy[state])
        states.append(state)
        over = terminated and truncated
    return states


# %% check_footprints wrong only_state_mended
def footprints(env, policy):
    state, _ = env.reset()
    states = [state]
    over = False
    while not over:
        state, _, terminated, truncated, _ = env.step(policy[state])
        states.append(state)
        over = terminated
    return states


# %% check_footprints wrong only_ending_mended
def footprints(env, policy):
    state, _ = env.reset()
    states = [state]
    over = False
    while not over:
        next_state, _, terminated, truncated, _ = env.step(policy[state])
        states.append(next_state)
        over = terminated or truncated
    return states


# %% check_footprints wrong truncated_only
def footprints(env, policy):
    state, _ = env.reset()
    states = [state]
    over = False
    while not over:
        state, _, terminated, truncated, _ = env.step(policy[state])
        states.append(state)
        over = truncated
    return states


# %% check_footprints wrong last_state_dropped_at_time_limit
def footprints(env, policy):
    state, _ = env.reset()
    states = [state]
    over = False
    while not over:
        state, _, terminated, truncated, _ = env.step(policy[state])
        if truncated:
            break
        states.append(state)
        over = terminated
    return states


# %% check_footprints wrong repeats_left_out
def footprints(env, policy):
    state, _ = env.reset()
    states = [state]
    over = False
    while not over:
        next_state, _, terminated, truncated, _ = env.step(policy[state])
        if next_state != state:
            states.append(next_state)
        state, over = next_state, terminated or truncated
    return states


# %% check_footprints wrong limit_fixed_at_100
def footprints(env, policy):
    state, _ = env.reset()
    states = [state]
    for _ in range(100):
        state, _, terminated, truncated, _ = env.step(policy[state])
        states.append(state)
        if terminated:
            break
    return states


# %% check_policy right hugs_the_left_edge
my_policy = arrows("""
    < ^ < ^
    < ^ < .
    < . > v
    v v v .
""")

# %% check_policy right just_over_ninety
my_policy = arrows("""
    v v v ^
    v ^ < .
    < . > v
    > v v .
""")

# %% check_policy right one_line_and_capitals
my_policy = arrows("V>V^ <^<. <.>V VV>.")

# %% check_policy right named_moves
my_policy = [LEFT] * 16
for cell, move in {3: UP, 5: UP, 10: RIGHT, 11: DOWN, 12: DOWN, 13: DOWN, 14: RIGHT}.items():
    my_policy[cell] = move

# %% check_policy wrong just_under_ninety
my_policy = arrows("""
    > > v ^
    > ^ < .
    < . > v
    > v v .
""")

# %% check_policy wrong safe_but_too_slow
my_policy = arrows("""
    v < < ^
    < ^ < .
    < . > v
    < v > .
""")

# %% check_policy wrong never_leaves_the_top_row
my_policy = arrows("""
    ^ ^ ^ ^
    < ^ < .
    < . > v
    v v > .
""")

# %% check_policy wrong one_risky_cell
my_policy = arrows("""
    v < < ^
    < ^ < .
    < . > >
    v v > .
""")
