<rss version="2.0"><channel><title>Earth news</title>
<item><guid>kilauea</guid><title>Kilauea volcano erupts with fountains of lava</title><description>Comments</description></item>
<item><guid>ruapehu</guid><title>Ruapehu volcano eruption closes ski fields</title><description>Comments</description></item>
<item><guid>sakurajima</guid><title>Lava dome grows in Sakurajima volcano</title><description>Comments</description></item>
</channel></rss>
