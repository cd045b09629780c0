"""`refscope jobs`."""

from collections.abc import Iterator

import click

from refscope.ingest.job import Job
from refscope_cli.arguments import TEXT, format_option
from refscope_cli.opening import open_client
from refscope_cli.progress import outcome, report, watching
from refscope_cli.terminal import tell, visible, write_jsonl, write_lines, write_table


def _status(job: Job) -> str:
    if job.state == "done":
        return outcome(job)
    if job.over:
        return job.error or ""
    progress = job.progress
    done, files = progress.files_done, progress.files
    if progress.files_to_link:
        done, files = progress.files_linked, progress.files_to_link
    return job.waiting or f"{progress.phase}, {done:,} of {files:,} files"


def _details(job: Job) -> Iterator[str]:
    yield f"job {job.id}, {job.kind} {job.source}, from {job.created}"
    yield f"{job.state}: {_status(job)}".removesuffix(": ")
    yield from (f"warning: {warning}" for warning in job.warnings)
    yield from (f"skipped {skipped.path}: {skipped.reason}" for skipped in job.skipped)


@click.command("jobs")
@click.argument("job_id", metavar="[ID]", required=False, type=TEXT)
@click.option("--cancel", is_flag=True, help="Cancel the job, leaving its source as it was.")
@click.option("--retry", is_flag=True, help="Run the failed job again, and wait for it.")
@format_option("table", "jsonl")
def jobs_command(job_id: str | None, cancel: bool, retry: bool, output: str) -> int:
    """List ingest jobs, or show one with every file that it skipped."""
    if cancel + retry > (job_id is not None):
        raise click.UsageError("Give a job's ID with one of --cancel and --retry.")
    with open_client() as client:
        if job_id is None:
            jobs = client.jobs()
        elif retry:
            with watching() as watcher:
                job = client.retry(job_id, watcher)
            return 0 if report(job) else 2
        else:
            jobs = [client.cancel(job_id) if cancel else client.job(job_id)]
    if not jobs:
        tell("there are no jobs")
    elif output == "jsonl":
        write_jsonl(jobs)
    elif job_id is None:
        rows = [(job.id, job.source, job.state, job.created, _status(job)) for job in jobs]
        write_table(("JOB", "SOURCE", "STATE", "CREATED", "DETAIL"), rows)
    else:
        write_lines(map(visible, _details(jobs[0])))
    return 0
