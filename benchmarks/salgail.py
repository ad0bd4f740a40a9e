"""Time a cycle of Algorithm 1 and a prediction against plain loops. One thread, CPU time.

The plain loop does the same work with the same networks, but one stream at a time and in torch's
default memory layout, and cuts each view from a 2048-pixel panorama with py360convert.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import py360convert
import torch
from torch.nn.functional import softplus

from salscope.model.predictors.priors import FrontCentre
from salscope.model.predictors.protocol import Viewing
from salscope.model.predictors.salgail import paper
from salscope.model.predictors.salgail.environment import VIEW_PX, moved
from salscope.model.predictors.salgail.lattice import Lattice
from salscope.model.predictors.salgail.learner import ENTROPY_WEIGHT, descend, entropy
from salscope.model.predictors.salgail.networks import Agent, Discriminator
from salscope.model.predictors.salgail.predictor import LATTICE_POINTS, PaperSalGail, policy_at
from salscope.model.predictors.salgail.rewards import learned_reward
from salscope.model.predictors.salgail.settings import SalGailSettings
from salscope.model.training.discs import write_disc_study
from salscope.model.training.learner import Job
from salscope.model.training.train import opened_scenes

STREAMS, EPISODES, STEPS = 30, 42, paper.EPISODE_STEPS


def view(image, point_deg):
    pixels = py360convert.e2p(image, 110, *point_deg.tolist(), (VIEW_PX, VIEW_PX))
    planes = np.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=128).transpose(2, 0, 1)
    return torch.from_numpy(planes).contiguous() / 128 - 1


def plain_cycle(people, images, episodes):
    agent = Agent(STREAMS, people.step_deg, people.duration_s)
    discriminator = Discriminator(STREAMS)
    for network in (agent, discriminator):
        network.to(memory_format=torch.contiguous_format)
    agent_optimizer = torch.optim.RMSprop(agent.parameters(), paper.GENERATOR_RATE)
    optimizer = torch.optim.Adam(discriminator.parameters(), paper.DISCRIMINATOR_RATE)
    points_deg, own, every = torch.zeros(STREAMS, 2), torch.arange(STEPS), torch.arange(150)
    for episode in range(episodes):
        steps, rollouts = slice(episode * STEPS, (episode + 1) * STEPS), []
        for n in range(STREAMS):
            image, views, actions = images[people.scenes[n]], [], []
            theirs = torch.stack([view(image, point) for point in people.points_deg[n, steps]])
            with torch.no_grad():
                for _ in range(STEPS):
                    views.append(view(image, points_deg[n]))
                    actions.append(agent(views[-1][None])[0][0, n].exp().multinomial(1)[0])
                    points_deg[n] = moved(points_deg[n], actions[-1], agent.step_deg)
                views, actions = torch.stack(views), torch.stack(actions)
                rewards = learned_reward(*discriminator(views), paper.SELECTOR_WEIGHT)
            rollouts.append((views, actions, theirs, rewards[own, n, actions]))

        views, actions, theirs, _ = map(torch.cat, zip(*rollouts, strict=True))
        real = discriminator(theirs)[0][every, people.actions[:STREAMS, steps].flatten()]
        fake, log_streams = (output[every, actions] for output in discriminator(views))
        loss = softplus(-real) + softplus(fake)
        descend(optimizer, (loss - paper.SELECTOR_WEIGHT * log_streams[every, every // 5]).mean())

        for n, (views, actions, _, rewards) in enumerate(rollouts):
            log_policy, values = (output[:, n] for output in agent(views))
            advantages = paper.discounted_returns(rewards[None])[0] - values
            loss = advantages**2 - log_policy[own, actions] * advantages.detach()
            descend(agent_optimizer, (loss - ENTROPY_WEIGHT * entropy(log_policy)).mean())


@torch.no_grad()
def plain_viewers(agent, image, viewers):
    """The points that viewers pass, stepped one at a time, and the policy at each."""
    points_deg, policies = [], []
    for viewer in range(viewers):
        point_deg = torch.zeros(2)
        for _ in range(EPISODES * STEPS):
            points_deg.append(point_deg)
            policies.append(agent(view(image, point_deg)[None])[0][0].exp())
            action = policies[-1][viewer * STREAMS // viewers].multinomial(1)[0]
            point_deg = moved(point_deg, action, agent.step_deg)
    return torch.stack(points_deg), torch.stack(policies)


def timed(work):
    start_s = time.process_time()
    result = work()
    return time.process_time() - start_s, result


def against_plain_loop(plain_episodes=6, plain_count=3):
    """Yield (work, plain seconds, our seconds, agreement in words, whether they agree).

    The plain loop is timed on a few episodes and viewers, and scaled to 42 and 30.
    """
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    rng, cpu = np.random.default_rng(0), torch.device("cpu")
    with TemporaryDirectory() as folder:
        write_disc_study(Path(folder), scenes=8, viewers=STREAMS)
        with opened_scenes(folder) as scenes:
            job = Job(scenes, [], FrontCentre.fit(scenes), cpu)
            learner = SalGailSettings(preset="paper").learner(job)
            images = [scene.panorama.pixels(2048) for scene in scenes]
            people, environment = learner.people, learner.environment

            points_deg = people.points_deg[0, ::10]
            ours = environment.views(torch.zeros(len(points_deg)), points_deg)
            theirs = torch.stack([view(images[0], point) for point in points_deg])
            levels = float((ours - theirs)[:, :3].abs().mean() * 128)
            plain_cycle(people, images, 1)  # warms up
            our_s, _ = timed(lambda: learner.cycle(1, rng))
            plain_s, _ = timed(lambda: plain_cycle(people, images, plain_episodes))
            plain_s *= EPISODES / plain_episodes
            agreement = f"views differ by {levels:.1f} of 255"
            yield "One cycle of SalGAIL's Algorithm 1", plain_s, our_s, agreement, levels < 3

            cloner = SalGailSettings(preset="paper", reward="none").learner(job)
            for _ in range(2):  # so that the policy depends on the view
                cloner.cycle(0, rng)
            predictor, viewing = PaperSalGail(cloner.model, job.prior), Viewing(viewers=STREAMS)
            predictor.predict(scenes[1].panorama, viewing)
            our_s, _ = timed(lambda: predictor.predict(scenes[0].panorama, viewing))
            plain_s, (points_deg, theirs) = timed(
                lambda: plain_viewers(cloner.model, images[0], plain_count)
            )
            lattice = Lattice(LATTICE_POINTS, cpu)
            ours = policy_at(cloner.model, environment, 0, lattice.points_deg)
            shared = float(ours[lattice.nearest(points_deg)].minimum(theirs).sum(-1).mean())
            agreement = f"policies overlap by {shared:.0%}"
            plain_s *= STREAMS / plain_count
            yield "SalGAIL's prediction, 30 viewers", plain_s, our_s, agreement, shared > 0.9


if __name__ == "__main__":
    for work, plain_s, our_s, agreement, _ in against_plain_loop():
        print(f"{work}: {our_s:.2f} s against {plain_s:.0f} s, {plain_s / our_s:.1f}×; {agreement}")
