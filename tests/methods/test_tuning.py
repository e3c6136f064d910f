from dataclasses import replace

import numpy as np
from cohorts import cohort_of, narrow

from coverslip.methods.abmil import Abmil
from coverslip.methods.resnets import Secanet
from coverslip.validation.crossval import score_fold

TOO_SLOW = Abmil(hidden=16, members=1, epochs=3, learning_rate=1e-3)


def test_a_search_finds_a_better_rate_and_its_model_restores():
    cohort, steps = cohort_of(), []
    plain, tuned = TOO_SLOW.fit(cohort), TOO_SLOW.model_copy(update={"tune": 8})
    fit = tuned.fit(replace(cohort, advance=steps.append))
    assert min(fit.curves[0].inner) < min(plain.curves[0].inner) - 0.02
    assert fit.curves[0].tuned["learning_rate"] > TOO_SLOW.learning_rate
    assert np.isclose(sum(steps), 1)
    restored = tuned.restore(fit.model.state(), cohort.task)
    assert np.array_equal(*(m.predict(cohort.cases[0]).logits for m in (restored, fit.model)))


def test_a_search_never_sees_the_held_out_labels():
    cohort, held = cohort_of(20), np.arange(20) >= 14
    relabelled = replace(cohort, targets=np.where(held, 1 - cohort.targets, cohort.targets))
    for method in (TOO_SLOW, Secanet(**narrow("secanet", epochs=1, tiles_per_slide=4))):
        tuned = method.model_copy(update={"tune": 3})
        before, after = (score_fold(tuned, c, held) for c in (cohort, relabelled))
        assert before.curves == after.curves
        assert np.array_equal(*([score.output for score in h.scores] for h in (before, after)))
