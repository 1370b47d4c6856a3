import { accuracyZh } from './accuracy.zh'
import { compareZh } from './compare.zh'
import { debugZh } from './debug.zh'
import { diffZh } from './diff.zh'
import { doctorZh } from './doctor.zh'
import type { en } from './en'
import { explainZh } from './explain.zh'
import { gradientZh } from './gradient.zh'
import { graphZh } from './graph.zh'
import { hardwareZh } from './hardware.zh'
import { jobZh } from './job.zh'
import { landscapeZh } from './landscape.zh'
import { navigationZh } from './navigation.zh'
import { noticesZh } from './notices.zh'
import { operatorZh } from './operator.zh'
import { profileZh } from './profile.zh'
import { runsZh } from './runs.zh'
import { seriesZh } from './series.zh'
import { shadersZh } from './shaders.zh'
import { tuningZh } from './tuning.zh'

export const zh: typeof en = {
  ...jobZh,
  ...profileZh,
  ...debugZh,
  ...accuracyZh,
  ...operatorZh,
  ...gradientZh,
  ...diffZh,
  ...doctorZh,
  ...landscapeZh,
  ...navigationZh,
  ...noticesZh,
  ...shadersZh,
  ...explainZh,
  ...graphZh,
  ...compareZh,
  ...seriesZh,
  ...runsZh,
  ...hardwareZh,
  ...tuningZh,
  rules: {
    ...profileZh.rules,
    ...debugZh.rules,
    ...accuracyZh.rules,
    ...operatorZh.rules,
    ...gradientZh.rules,
    ...diffZh.rules,
    ...doctorZh.rules,
    ...explainZh.rules,
    ...shadersZh.rules,
  },
  common: {
    atStep: '第 {0} 步',
    beginsAt: '此步还没有数据，最早的是第 {0} 步。',
    close: '关闭',
    copy: '复制',
    download: '下载',
    earlierVersion: '此步更早的记录',
    fullScreen: '全屏',
    laterVersion: '此步更晚的记录',
    latest: '最新',
    leaveFullScreen: '退出全屏',
    loading: '加载中…',
    more: '另有 {0} 项',
    nonFinite: '{0} 个非有限值',
    nothingMatches: '没有匹配项。',
    resetZoom: '重置缩放',
    run: '训练',
    search: '搜索',
    searchHelp: '文本、带 * 的通配符或正则表达式',
    step: '步数',
    superseded: '续训后被替换',
    supersededCount: '{0} 个点续训后被替换',
    tag: '标签',
    time: '时间',
    value: '数值',
    zoomHelp: '在图上拖动可放大，双击可还原。',
  },
  formats: { csv: 'CSV 表格', png: 'PNG 图片', svg: 'SVG 图片', xlsx: 'Excel 工作簿' },
  header: {
    copied: '已复制',
    copyLink: '复制当前视图的链接',
    dark: '深色主题',
    language: 'EN: switch to English',
    light: '浅色主题',
  },
  status: {
    indexing: '已读取 {0} / {1} 个训练，共 {2}',
    offline: '无法连接服务器，正在重试…',
    searching: '正在查找训练…',
  },
  tabs: {
    shaders: '着色器',
    landscape: '地形',
    explain: '解释',
    doctor: '诊断',
    compare: '对比',
    debug: '调试',
    accuracy: '精度',
    graph: '计算图',
    hardware: '硬件',
    histogram: '直方图',
    image: '图像',
    profile: '性能',
    scalar: '标量',
    tensor: '张量',
    text: '文本',
    tuning: '调参',
  },
}
