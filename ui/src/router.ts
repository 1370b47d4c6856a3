import {
  Bug,
  ChartLine,
  Cpu,
  Eye,
  LandPlot,
  GitCompareArrows,
  Grid3x3,
  Image,
  Mountain,
  Network,
  Rows4,
  Stethoscope,
  Table2,
  Target,
  Timer,
  Type,
} from '@lucide/vue'
import { createRouter, createWebHashHistory } from 'vue-router'
import HistogramsView from '@/features/histograms/HistogramsView.vue'
import ImagesView from '@/features/images/ImagesView.vue'
import ScalarsView from '@/features/scalars/ScalarsView.vue'
import TensorsView from '@/features/tensors/TensorsView.vue'
import TextView from '@/features/text/TextView.vue'

/** One tab for each kind of series. */
export const VIEWS = [
  { kind: 'scalar', path: '/scalars', icon: ChartLine, component: ScalarsView },
  { kind: 'histogram', path: '/histograms', icon: Mountain, component: HistogramsView },
  { kind: 'image', path: '/images', icon: Image, component: ImagesView },
  { kind: 'tensor', path: '/tensors', icon: Grid3x3, component: TensorsView },
  { kind: 'text', path: '/text', icon: Type, component: TextView },
] as const

/** The tabs that are not about one kind of series. They take the whole width. */
export const TOOLS = [
  {
    name: 'doctor',
    path: '/doctor',
    icon: Stethoscope,
    component: () => import('@/features/doctor/DoctorView.vue'),
  },
  {
    name: 'graph',
    path: '/graph',
    icon: Network,
    component: () => import('@/features/graph/GraphView.vue'),
  },
  {
    name: 'profile',
    path: '/profile',
    icon: Timer,
    component: () => import('@/features/profile/ProfileView.vue'),
  },
  {
    name: 'debug',
    path: '/debug',
    icon: Bug,
    component: () => import('@/features/debug/DebugView.vue'),
  },
  {
    name: 'accuracy',
    path: '/accuracy',
    icon: GitCompareArrows,
    component: () => import('@/features/accuracy/AccuracyView.vue'),
  },
  {
    name: 'explain',
    path: '/explain',
    icon: Eye,
    component: () => import('@/features/explain/ExplainView.vue'),
  },
  {
    name: 'landscape',
    path: '/landscape',
    icon: LandPlot,
    component: () => import('@/features/landscape/LandscapeView.vue'),
  },
  {
    name: 'shaders',
    path: '/shaders',
    icon: Rows4,
    component: () => import('@/features/shaders/ShadersView.vue'),
  },
  {
    name: 'compare',
    path: '/compare',
    icon: Table2,
    component: () => import('@/features/compare/CompareView.vue'),
  },
  {
    name: 'tuning',
    path: '/tuning',
    icon: Target,
    component: () => import('@/features/tuning/TuningView.vue'),
  },
  {
    name: 'hardware',
    path: '/hardware',
    icon: Cpu,
    component: () => import('@/features/hardware/HardwareView.vue'),
  },
] as const

// The state is after the #, so a link works under any prefix and the server needs no routes for it.
export const router = createRouter({
  history: createWebHashHistory(),
  routes: [
    ...[...VIEWS, ...TOOLS].map(({ path, component }) => ({ path, component })),
    { path: '/:rest(.*)', redirect: ({ query }) => ({ path: '/scalars', query }) },
  ],
})
