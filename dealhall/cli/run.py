"""dealhall run"""

from typing import Annotated

import typer

from dealhall.base.errors import UserError
from dealhall.cli.options import Blocks, Broker, NoEncryption, Out, Seed, Study, TokenBudget, Trust, Via


def run(
    study: Study,
    out: Out = None,
    seed: Seed = None,
    blocks: Blocks = None,
    token_budget: TokenBudget = None,
    transport: Via = None,
    broker: Broker = None,
    no_encryption: NoEncryption = False,
    trust: Trust = False,
    hubs: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="How many hubs share the blocks. By default, as suits the study and this machine.",
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Spread the blocks over this Dask scheduler's workers, or `local`."
        ),
    ] = None,
) -> None:
    """Play a study and write its results. On an unfinished DIR, resume it."""
    from dealhall.cli.playing import play_and_show
    from dealhall.runtime.cluster.cores import SpreadRun
    from dealhall.runtime.host_options import HostOptions
    from dealhall.runtime.listen_config import ListenConfig, parse_broker
    from dealhall.runtime.trial import load_for_play

    if cluster and hubs is not None:
        raise UserError("A cluster has a hub on each worker, so --hubs cannot be used with --cluster.")
    loaded = load_for_play(study, out, trusted=trust, seed=seed, blocks=blocks, token_budget=token_budget)
    via = str(transport or ("mqtt" if broker else "zmq"))
    listen = ListenConfig([via], broker=parse_broker(broker), unencrypted=no_encryption)
    options = HostOptions(listen, trusted=trust)
    if cluster:
        from dealhall.runtime.cluster.coordinator import ClusterRun

        play_and_show(ClusterRun(loaded, out, options, cluster))
    else:
        play_and_show(SpreadRun(loaded, out, options, hubs))
