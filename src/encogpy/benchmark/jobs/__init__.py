"""The jobs of `encogpy benchmark`. Their peers are in the repository's `benchmarks/`."""

from typing import Any

from encogpy.benchmark.job import Job
from encogpy.benchmark.jobs.maps.map_batch import BatchMap
from encogpy.benchmark.jobs.maps.map_online import OnlineMap
from encogpy.benchmark.jobs.maps.nearest import NearestOnTrainedMap, NearestUnit
from encogpy.benchmark.jobs.maps.stages import KMeans, OutputSolve, Scaling
from encogpy.benchmark.jobs.memories.hopfield import HopfieldRecall, HopfieldRecallEach
from encogpy.benchmark.jobs.models.labels import Labels
from encogpy.benchmark.jobs.models.models import ModelRow, ModelScore, ModelTable
from encogpy.benchmark.jobs.models.table_files import Command, ReadTable
from encogpy.benchmark.jobs.networks.awkward import AwkwardPrediction, AwkwardTraining
from encogpy.benchmark.jobs.networks.converge import TimeToError
from encogpy.benchmark.jobs.networks.elman import ElmanEpoch
from encogpy.benchmark.jobs.networks.families import FamilyEpoch
from encogpy.benchmark.jobs.networks.levenberg import LevenbergIteration
from encogpy.benchmark.jobs.networks.online import OnlineEpoch
from encogpy.benchmark.jobs.networks.predict import PredictBatch
from encogpy.benchmark.jobs.networks.row import PredictRow
from encogpy.benchmark.jobs.networks.rprop import RpropEpoch
from encogpy.benchmark.jobs.networks.trainers import TrainerEpoch
from encogpy.benchmark.jobs.system.cluster import TwoWorkers
from encogpy.benchmark.jobs.system.disk import MappedFile
from encogpy.benchmark.jobs.system.files import ModelFiles
from encogpy.benchmark.jobs.system.memory import TrainingMemory
from encogpy.benchmark.jobs.system.startup import Import
from encogpy.benchmark.jobs.system.threads import BesideABusyProcess, TwoThreads

JOBS: tuple[Job[Any, Any], ...] = (
    RpropEpoch(),
    PredictBatch(),
    PredictRow(),
    OnlineEpoch(),
    LevenbergIteration(),
    TrainerEpoch(),
    AwkwardPrediction(),
    AwkwardTraining(),
    FamilyEpoch(),
    Scaling(),
    KMeans(),
    OutputSolve(),
    TimeToError(),
    TrainingMemory(),
    ElmanEpoch(),
    HopfieldRecall(),
    HopfieldRecallEach(),
    NearestUnit(),
    NearestOnTrainedMap(),
    OnlineMap(),
    BatchMap(),
    TwoThreads(),
    MappedFile(),
    TwoWorkers(),
    ModelRow(),
    ModelTable(),
    ModelScore(),
    Labels(),
    ReadTable(),
    Command(),
    ModelFiles(),
    BesideABusyProcess(),
    Import(),
)
