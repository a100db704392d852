"""Re-scoring a large campaign, beside the loop that most would write."""

import os
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sqlalchemy import JSON, ForeignKey, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from app.geology.minerals import QUIET_S
from benchmarks.speed.load import LOAD_CORE
from benchmarks.speed.site import GRADES, ROWS, fill, orelight_server, upload_model
from tests.app.service import environment

PLAIN_ROWS = 50_000


class Base(DeclarativeBase):
    pass


class Spectrum(Base):
    __tablename__ = "plain_spectra"
    id: Mapped[int] = mapped_column(primary_key=True)
    reflectance: Mapped[list[float]] = mapped_column(JSON)


class Result(Base):
    __tablename__ = "plain_results"
    id: Mapped[int] = mapped_column(primary_key=True)
    spectrum_id: Mapped[int] = mapped_column(ForeignKey("plain_spectra.id"))
    copper_pct: Mapped[float]


def run(folder: Path, database_url: str | None, count: int) -> None:
    env = environment(folder / "data", database_url)
    with orelight_server(env) as (_, api):
        api.post("/api/v1/admin/campaigns", json={"name": "large", "simulated": True})
        shipped = api.get("/api/v1/campaigns/demo").json()["copper_model"]
        models = {"the shipped model": shipped, "vtelm-paper": upload_model(api, "vtelm-paper")}
    fill(env, "large", count)
    with orelight_server(env) as (server, _):
        server.wait_until_idle(2.5 * QUIET_S)  # It names their minerals, as after any posts.
    os.sync()
    plain = _plain_loop(database_url or f"sqlite:///{folder / 'plain.db'}")
    print(f"| Re-scoring {count:,} spectra | Rows/s | × plain | Peak MB |\n|---|--:|--:|--:|")
    print(f"| Plain ORM, JSON column and scikit-learn ({PLAIN_ROWS:,} rows) | {plain:,.0f} | 1 | |")
    os.sched_setaffinity(0, {int(LOAD_CORE)})
    for name, model in models.items():
        with orelight_server(env) as (server, api):
            began_s = time.perf_counter()
            job = api.post(
                "/api/v1/admin/rescore", json={"campaign": "large", "model": model}
            ).json()
            while job["state"] in ("queued", "running"):
                time.sleep(0.1)
                job = api.get(f"/api/v1/admin/jobs/{job['id']}").json()
            if (job["state"], job["done"]) != ("done", count):
                raise SystemExit(f"The job did not finish: {job}")
            rate, peak = count / (time.perf_counter() - began_s), server.memory_mb("VmHWM")
        print(f"| Orelight, {name} | {rate:,.0f} | {rate / plain:.1f} | {peak:.0f} |", flush=True)


def _plain_loop(url: str) -> float:
    network = MLPRegressor(hidden_layer_sizes=(46, 137), activation="tanh", max_iter=50)
    with warnings.catch_warnings(action="ignore"):
        pipeline = make_pipeline(PCA(15), network).fit(ROWS, GRADES)
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    Base.metadata.create_all(engine)
    with Session(engine) as session:
        for _ in range(PLAIN_ROWS // len(ROWS)):
            session.add_all(Spectrum(reflectance=row) for row in ROWS.tolist())
            session.commit()
        began_s = time.perf_counter()
        for after in range(0, PLAIN_ROWS, 1000):
            query = select(Spectrum).where(Spectrum.id > after).order_by(Spectrum.id).limit(1000)
            spectra = session.scalars(query).all()
            grades = pipeline.predict(np.array([spectrum.reflectance for spectrum in spectra]))
            session.add_all(
                Result(spectrum_id=spectrum.id, copper_pct=grade)
                for spectrum, grade in zip(spectra, grades.tolist(), strict=True)
            )
            session.commit()
    return PLAIN_ROWS / (time.perf_counter() - began_s)
