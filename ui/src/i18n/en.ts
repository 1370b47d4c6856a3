import { accuracyEn } from './accuracy.en'
import { compareEn } from './compare.en'
import { debugEn } from './debug.en'
import { diffEn } from './diff.en'
import { doctorEn } from './doctor.en'
import { explainEn } from './explain.en'
import { gradientEn } from './gradient.en'
import { graphEn } from './graph.en'
import { hardwareEn } from './hardware.en'
import { jobEn } from './job.en'
import { landscapeEn } from './landscape.en'
import { navigationEn } from './navigation.en'
import { noticesEn } from './notices.en'
import { operatorEn } from './operator.en'
import { profileEn } from './profile.en'
import { runsEn } from './runs.en'
import { seriesEn } from './series.en'
import { shadersEn } from './shaders.en'
import { tuningEn } from './tuning.en'

export const en = {
  ...jobEn,
  ...profileEn,
  ...debugEn,
  ...accuracyEn,
  ...operatorEn,
  ...gradientEn,
  ...diffEn,
  ...doctorEn,
  ...landscapeEn,
  ...navigationEn,
  ...noticesEn,
  ...shadersEn,
  ...explainEn,
  ...graphEn,
  ...compareEn,
  ...seriesEn,
  ...runsEn,
  ...hardwareEn,
  ...tuningEn,
  rules: {
    ...profileEn.rules,
    ...debugEn.rules,
    ...accuracyEn.rules,
    ...operatorEn.rules,
    ...gradientEn.rules,
    ...diffEn.rules,
    ...doctorEn.rules,
    ...explainEn.rules,
    ...shadersEn.rules,
  },
  common: {
    atStep: 'Step {0}',
    beginsAt: 'Nothing yet at this step. The first is step {0}.',
    close: 'Close',
    copy: 'Copy',
    download: 'Download',
    earlierVersion: 'Earlier entry of this step',
    fullScreen: 'Full screen',
    laterVersion: 'Later entry of this step',
    latest: 'Latest',
    leaveFullScreen: 'Leave full screen',
    loading: 'Loading…',
    more: 'and {0} more',
    nonFinite: '{0} non-finite',
    nothingMatches: 'Nothing matches.',
    resetZoom: 'Reset zoom',
    run: 'Run',
    search: 'Search',
    searchHelp: 'Text, a pattern with *, or a regular expression',
    step: 'Step',
    superseded: 'replaced after resume',
    supersededCount: '{0} replaced after resume',
    tag: 'Tag',
    time: 'Time',
    value: 'Value',
    zoomHelp: 'Drag across a chart to zoom. Double-click it to go back.',
  },
  formats: { csv: 'CSV table', png: 'PNG image', svg: 'SVG image', xlsx: 'Excel workbook' },
  header: {
    copied: 'Copied',
    copyLink: 'Copy a link to this view',
    dark: 'Dark theme',
    language: '切换到中文',
    light: 'Light theme',
  },
  status: {
    indexing: '{0} of {1} runs read, {2} in all',
    offline: 'No contact with the server. Retrying…',
    searching: 'Searching for runs…',
  },
  tabs: {
    shaders: 'Shaders',
    landscape: 'Landscape',
    explain: 'Explain',
    doctor: 'Doctor',
    compare: 'Compare',
    debug: 'Debug',
    accuracy: 'Accuracy',
    graph: 'Graph',
    hardware: 'Hardware',
    histogram: 'Histograms',
    image: 'Images',
    profile: 'Profile',
    scalar: 'Scalars',
    tensor: 'Tensors',
    text: 'Text',
    tuning: 'Tuning',
  },
}
