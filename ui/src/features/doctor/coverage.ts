import type { Schemas } from '@/api/client'

type Gaps = { isExamined: boolean; omissions: unknown[]; hasIdleRules: boolean }

/** The key of the headline where no rule found anything. Only full coverage is an all-clear. */
function headline({ isExamined, omissions, hasIdleRules }: Gaps): string {
  if (!isExamined) return 'doctor.nothingExamined'
  if (omissions.length) return 'doctor.partlyExamined'
  return hasIdleRules ? 'doctor.soundSoFar' : 'doctor.sound'
}

export const headlineOfAccount = ({ is_examined, omissions, unmet_needs }: Schemas['Account']) =>
  headline({ isExamined: is_examined, omissions, hasIdleRules: unmet_needs.length > 0 })

export const headlineOfCoverage = (coverage: Schemas['Coverage']) =>
  headline({
    isExamined: coverage.examined > 0,
    omissions: [...coverage.omissions, ...coverage.archived],
    hasIdleRules: coverage.idle_rules.length > 0,
  })

/** Only these have a cause that the reason's own text does not tell. */
export const hasDetails = ({ reason }: Schemas['Omission']) =>
  reason === 'unreadable' || reason === 'failed'
