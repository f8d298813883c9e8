"""`retina-filters train`."""

from pathlib import Path
from typing import Annotated

import typer

from retina_filters.base.checks import check_choice, check_float
from retina_filters.cli.errors import usage_errors
from retina_filters.cli.evaluate import finish_study
from retina_filters.cli.options import Data, Output, Task
from retina_filters.cli.progress import ProgressBar
from retina_filters.datasets.load import find_samples
from retina_filters.datasets.training_sets import training_samples
from retina_filters.models.network import TASK_OUTPUTS, VESSEL_TASK


def train_command(
    datasets: Annotated[
        list[str],
        typer.Argument(
            help="Standard sets, folders or CSV manifests. Their training splits are used, or "
            "all of a set that has no splits; NAME:SPLIT picks another, such as FIVES:all."
        ),
    ],
    output: Output,
    task: Task = VESSEL_TASK,
    method: Annotated[str, typer.Option(help="unet or svm.")] = "unet",
    fine_tune: Annotated[
        str | None, typer.Option(help="Start from this model file, or from 'shipped'.")
    ] = None,
    unlabelled: Annotated[
        Path | None,
        typer.Option(help="With --fine-tune: a folder of photographs for that model to label."),
    ] = None,
    preparation: Annotated[
        str | None,
        typer.Option(help="What the network sees: grey, contrast or colour."),
    ] = None,
    paper: Annotated[
        str | None,
        typer.Option(help="Train and score the paper's network: drive, stare, stare-split or hrf."),
    ] = None,
    clahe_only: Annotated[
        bool, typer.Option("--clahe-only", help="With --paper: the arm without the enhancement.")
    ] = False,
    fold: Annotated[
        int | None, typer.Option(min=1, help="With --paper: only this fold, from 1.")
    ] = None,
    validation: Annotated[
        str | None, typer.Option(help="Data to score at each checkpoint, named as for training.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Batches to train on.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The peak rate.")] = None,
    bfloat16: Annotated[
        bool,
        typer.Option("--bfloat16", help="Compute in 16 bits: faster only where the CPU has them."),
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
    data: Data = None,
) -> None:
    """Train a network or the SVM. Run the same command again to resume a network."""
    from retina_filters.training import jobs
    from retina_filters.training.protocols import PROTOCOLS

    with usage_errors():
        if check_choice("--task", task, TASK_OUTPUTS) != VESSEL_TASK and (
            method != "unet" or paper or preparation
        ):
            raise ValueError(f"--task {task} takes no --method, --paper or --preparation")
        if learning_rate is not None:
            check_float("--learning-rate", learning_rate, 1e-9, 1)
        if preparation is not None:
            check_choice("--preparation", preparation, ["contrast", "grey", "colour"])
        if unlabelled and not fine_tune:
            raise ValueError("--unlabelled goes with --fine-tune, whose model makes the labels")
        options = jobs.Options(steps, learning_rate, preparation, bfloat16, seed)
        if check_choice("--method", method, ["unet", "svm"]) == "svm":
            for_networks = fine_tune or paper or clahe_only or fold or validation
            if for_networks or options != jobs.Options(seed=seed):
                raise ValueError("--method svm takes only --seed and --data")
            samples = [one for source in datasets for one in training_samples(source, data)]
            jobs.svm_job(samples, output, seed, typer.echo)
        elif paper is None:
            if clahe_only or fold:
                raise ValueError("--clahe-only and --fold go with --paper")
            sets = [training_samples(source, data, task=task) for source in datasets]
            jobs.network_job(
                [*sets, jobs.unlabelled_samples(unlabelled)] if unlabelled else sets,
                output,
                task=task,
                fine_tune=fine_tune,
                validation=training_samples(validation, data, "validation", task)
                if validation
                else [],
                options=options,
                report=typer.echo,
            )
        else:
            protocol = PROTOCOLS[check_choice("--paper", paper, PROTOCOLS)]
            if len(datasets) > 1 or fine_tune or validation or preparation:
                raise ValueError(
                    "--paper takes one data set, and no --fine-tune, --validation or --preparation"
                )
            study = jobs.paper_job(
                protocol,
                find_samples(datasets[0], data),
                output,
                fold=fold,
                clahe_only=clahe_only,
                options=options,
                report=typer.echo,
                progress=ProgressBar("Scoring"),
            )
            finish_study(study, output, f"Protocol {paper}" + (f", fold {fold}" if fold else ""))
