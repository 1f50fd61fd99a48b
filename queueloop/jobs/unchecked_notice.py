"""What a run says at its start when no check will judge the local model's answers."""

from queueloop.jobs.spec import Spec


def unchecked_notice(spec: Spec) -> str | None:
    # A plain specialist is a part of the job that names it, and is judged by that job's checks.
    plain = {each.job for job in spec.all_jobs for each in job.specialists.values() if each.is_plain}
    for job in (spec, *(child for name, child in spec.children.items() if name not in plain)):
        models = (job.model, job.fallback, *job.role_models.values())
        if not job.job.checks and any(model and model.provider == "local" for model in models):
            name = "This job" if job is spec else f"The job {job.name}"
            return (
                f"{name} has no checks, and the local model is often wrong, so its answers will wait for "
                "your review. --model NAME brings a better model."
            )
    return None
